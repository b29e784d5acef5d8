from memem_cli import main

main()
