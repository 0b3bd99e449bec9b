"""What a picture on a page is made of. The pages and the take-home file both draw these."""
