from .currency_conversion import ConversionCases as ConversionCases
