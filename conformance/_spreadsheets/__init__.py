"""Reads records from CSV files and workbooks, as people save them."""
