from wordvec.cli.classic.fasttext.command import main

main()
