from elokit.cli.main import program

program()
