"""Recording one world as it runs, and turning the record into tables."""
