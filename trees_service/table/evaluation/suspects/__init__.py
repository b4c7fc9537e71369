"""Signs in a table's rows that its score may lie. No column's name decides anything here."""
