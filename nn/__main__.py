from nn.cli import main

main(prog_name="digitlab")
