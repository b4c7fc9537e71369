from trees_service.cli.main import main

main()
