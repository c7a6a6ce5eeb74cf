"""What `zones` hands over: its page and its workbook."""
