from thorndike.cli.main import run

run()
