# The columns of django-model-utils.
from django.db import models

class AutoCreatedField(models.DateTimeField): ...
class AutoLastModifiedField(models.DateTimeField): ...
class MonitorField(models.DateTimeField): ...

class StatusField(models.CharField):
    def __init__(self, *args, max_length=100, **kwargs):
        super().__init__(*args, max_length=max_length, **kwargs)

class UUIDField(models.UUIDField):
    def __init__(self, primary_key=True, **kwargs):
        super().__init__(primary_key=primary_key, **kwargs)

class TimeStampedModel(models.Model):
    created = models.DateTimeField()
    modified = models.DateTimeField()
    class Meta: abstract = True

class TimeFramedModel(models.Model):
    start = models.DateTimeField(null=True)
    end = models.DateTimeField(null=True)
    class Meta: abstract = True

class StatusModel(models.Model):
    status = StatusField()
    status_changed = models.DateTimeField()
    class Meta: abstract = True

class SoftDeletableModel(models.Model):
    is_removed = models.BooleanField()
    class Meta: abstract = True

class UUIDModel(models.Model):
    id = UUIDField()
    class Meta: abstract = True
