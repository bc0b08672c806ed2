"""The `kiosk` command. Commands import what they need when run, so that `--help` is quick."""
