from django import template

from workbench.web.wording import worded

register = template.Library()
register.filter("worded", worded)
