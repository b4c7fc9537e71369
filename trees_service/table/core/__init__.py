"""Arrays in, a model out. Nothing here knows a request, a file or a transport."""
