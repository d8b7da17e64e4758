from onsight.cli.app import main

main()
