"""The option that gives topics the user's own names."""

import click

names_option = click.option(
    "--names",
    "names_path",
    metavar="FILE",
    help="Your own names for topics, in lines of a topic, a tab and its name.",
)
