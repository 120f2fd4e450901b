from treeviz.cli import main

main()
