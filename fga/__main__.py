from fga.cli import main

main()
