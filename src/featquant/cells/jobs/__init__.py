"""What a worker is sent. No job that trains is given a test rating."""
