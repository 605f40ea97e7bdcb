"""What answers a call: fabric, the offline engine, or a program's own."""
