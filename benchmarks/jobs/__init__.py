"""Each module here has `jobs(bench)`, which yields what is to be timed."""
