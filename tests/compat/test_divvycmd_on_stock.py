"""Divvy's own commands, put to Debian's client."""

from client import BUILD


def test_each_says_that_it_needs_divvy_and_the_client_is_unharmed(stock):
    stock.start()
    config = (stock.dir / "cc_config.xml").read_text()
    change = "set-gpu --max 50"

    for command in ("gpus", "explain", "top", "history", change, f"{change} --preview"):
        done = stock.run_tool(BUILD / "bin/divvycmd", *command.split())
        assert (done.returncode, done.stdout) == (1, ""), command
        assert "needs Divvy" in done.stderr, command

    assert (stock.dir / "cc_config.xml").read_text() == config
    assert stock.divvycmd("--client_version").startswith("Client version: ")
