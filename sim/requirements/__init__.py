"""Requirements, judged on the truth along each track."""
