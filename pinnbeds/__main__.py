from pinnbeds.cli import main

main(prog_name="pinnbeds")
