"""Published inputs and answers, under the default rules. CREDIT.txt names their source."""
