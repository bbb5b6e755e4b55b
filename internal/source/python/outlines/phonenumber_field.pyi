# The column of django-phonenumber-field.
from django.db import models

class PhoneNumberField(models.CharField):
    def __init__(self, *args, max_length=128, **kwargs):
        super().__init__(*args, max_length=max_length, **kwargs)
