# The columns of django-extensions.
from django.db import models

class AutoSlugField(models.SlugField): ...
class CreationDateTimeField(models.DateTimeField): ...
class ModificationDateTimeField(models.DateTimeField): ...

class TimeStampedModel(models.Model):
    created = models.DateTimeField()
    modified = models.DateTimeField()
    class Meta: abstract = True

class TitleDescriptionModel(models.Model):
    title = models.CharField(max_length=255)
    description = models.TextField(null=True)
    class Meta: abstract = True

class TitleSlugDescriptionModel(TitleDescriptionModel):
    slug = models.SlugField()
    class Meta: abstract = True

class ActivatorModel(models.Model):
    status = models.IntegerField(choices=[(0, "Inactive"), (1, "Active")])
    activate_date = models.DateTimeField(null=True)
    deactivate_date = models.DateTimeField(null=True)
    class Meta: abstract = True
