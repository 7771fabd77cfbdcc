from monai_adam.cli import main

main()
