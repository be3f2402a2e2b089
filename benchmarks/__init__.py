"""Times Siftwell beside the tools that its users would otherwise pick. See docs/performance.md."""
