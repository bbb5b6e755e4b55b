# The column of django-countries. The length of a field for several countries depends on the library's list of them.
from django.db import models

class CountryField(models.CharField):
    def __init__(self, *args, max_length=2, multiple=False, **kwargs):
        super().__init__(*args, max_length={False: max_length}[multiple], **kwargs)
