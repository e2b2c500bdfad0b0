"""The kiosk's service: reads the tablet, shows the pen to the screen, and gets each stroke to the gateway."""
