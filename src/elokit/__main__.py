from elokit.cli.main import main

main()
