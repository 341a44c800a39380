"""The PBS family: what PBS Pro and Torque share, and a module for each one's own ways."""
