"""What is made of results: the summary and its page, diff, verify, and the hunt for a counterexample."""
