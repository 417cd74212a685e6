from thorndike.cli.main import main

main()
