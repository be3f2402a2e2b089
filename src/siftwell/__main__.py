from siftwell.cli import main

main()
