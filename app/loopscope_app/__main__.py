from loopscope_app.cli import main

main()
