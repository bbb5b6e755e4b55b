# The columns of django-treebeard.
from django.db import models

class MP_Node(models.Model):
    path = models.CharField(max_length=255, unique=True)
    depth = models.PositiveIntegerField()
    numchild = models.PositiveIntegerField()
    class Meta: abstract = True
