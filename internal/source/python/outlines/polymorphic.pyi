# The columns of django-polymorphic.
from django.db import models

class PolymorphicModel(models.Model):
    polymorphic_ctype = models.ForeignKey("contenttypes.ContentType", null=True)
    class Meta: abstract = True
