"""Datasets as an OData v4 service, for Excel, Power BI and the like."""
