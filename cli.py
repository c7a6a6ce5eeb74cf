"""Run the bayes-petro command line from a checkout."""

from bayes_petro.cli.app import app

if __name__ == "__main__":
    app()
