from pathlib import Path

import click


@click.command()
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the script to this file. Use it in Windows PowerShell, whose > writes UTF-16.",
)
def probe(output: Path | None) -> None:
    """Print the diagnostic script.

    It is one file for Python 3.8 or newer that measures the driver, runs a kernel on each GPU, and says whether a
    program or package will run. `diagnose` understands what it prints.

    \b
    cuda-triage probe -o cuda_probe.py
    python cuda_probe.py torch | cuda-triage diagnose
    """
    from bot.script.handout import script_source

    if output is None:
        click.echo(script_source(), nl=False)
        return
    try:
        output.write_text(script_source(), "ascii", newline="\n")
    except OSError as error:
        raise click.ClickException(
            f"{output} cannot be written: {(error.strerror or 'unknown reason').lower()}."
        ) from error
