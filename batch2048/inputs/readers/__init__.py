"""A module for each format. It finds the layout once, and cuts the input into blocks."""
