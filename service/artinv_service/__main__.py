from artinv_service.cli import main

main()
