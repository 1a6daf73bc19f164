"""The bot's side of the diagnostic script: handing it out, and weighing its report. The script is `bot.probe`."""
