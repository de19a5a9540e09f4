from faultreel.cli.main import main

main()
