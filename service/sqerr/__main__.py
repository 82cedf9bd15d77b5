from sqerr.cli import main

main()
