"""The numbers behind the page's inside view: what each layer did with one image, and why."""
