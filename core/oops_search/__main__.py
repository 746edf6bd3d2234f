from oops_search.cli import main

main()
