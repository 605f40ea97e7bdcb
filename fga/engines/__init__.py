"""What answers a call: fabric, or any other `Engine`, such as the offline one or a program's own."""
