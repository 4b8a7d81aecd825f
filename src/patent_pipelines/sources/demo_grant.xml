{%- macro parts(symbol, first) -%}
{%- set group, subgroup = symbol[4:].split("/") -%}
<section>{{ symbol[0] }}</section><class>{{ symbol[1:3] }}</class><subclass>{{ symbol[3] }}</subclass>
<main-group>{{ group }}</main-group><subgroup>{{ subgroup }}</subgroup>
<symbol-position>{{ "F" if first else "L" }}</symbol-position>
{%- endmacro -%}
<?xml version="1.0" encoding="UTF-8"?>
<us-patent-grant lang="EN" country="US">
<us-bibliographic-data-grant>
<publication-reference><document-id>
<country>US</country><doc-number>{{ number }}</doc-number><kind>B2</kind><date>{{ date.strftime("%Y%m%d") }}</date>
</document-id></publication-reference>
<application-reference appl-type="utility"/>
<classifications-cpc>
<main-cpc><classification-cpc>{{ parts(symbols[0], true) }}</classification-cpc></main-cpc>
<further-cpc>{% for symbol in symbols[1:] %}<classification-cpc>{{ parts(symbol, false) }}</classification-cpc>{% endfor %}</further-cpc>
</classifications-cpc>
<invention-title>{{ title }}</invention-title>
<us-references-cited>
{% for other in cited %}<us-citation><patcit><document-id><country>US</country><doc-number>{{ other }}</doc-number></document-id></patcit></us-citation>{% endfor %}
</us-references-cited>
<us-parties><inventors>{% for _ in range(inventors) %}<inventor/>{% endfor %}</inventors></us-parties>
</us-bibliographic-data-grant>
<abstract><p>{{ abstract | join(" ") }}</p></abstract>
<description>{% for sentence in description %}<p>{{ sentence }}</p>{% endfor %}</description>
<claims>{% for claim in claims %}<claim><claim-text>{{ loop.index }}. {{ claim }}</claim-text></claim>{% endfor %}</claims>
</us-patent-grant>
