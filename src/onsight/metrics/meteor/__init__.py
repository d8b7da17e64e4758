"""METEOR 1.5 (Denkowski and Lavie 2014), made to agree with its authors' Java program."""
