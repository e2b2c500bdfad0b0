"""Enrolment: prompts for a person to copy, and their lines, from a browser or a kiosk, made into samples."""
