"""What is still to do, as the parent sees it: a shard, a block, or the boards that a block left over."""
