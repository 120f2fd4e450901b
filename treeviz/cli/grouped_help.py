"""Help that lists a long command's options under headings."""

import click

# A heading, and the options under it. Any other option stays under the first.
_GROUPS = {
    "Options": "",
    "Reading the tree": "index feature_names class_names left swap_sides encoding trust_pickle",
    "Rows and data": "data target row path_only columns decimal",
    "What to show": "view features details event compare root max_depth max_nodes merge",
    "Words": "title legend language formats precision wrap",
    "Page and layout": "size dpi layout direction connectors align_leaves compact pinned",
    "Style": "theme class_colors font font_size",
    "Terminal": "width charset color",
}


class GroupedCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        heading_of = {name: heading for heading, own in _GROUPS.items() for name in own.split()}
        sections: dict[str, list[tuple[str, str]]] = {heading: [] for heading in _GROUPS}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                sections[heading_of.get(parameter.name or "", "Options")].append(record)
        for heading, records in sections.items():
            if records:
                with formatter.section(heading):
                    formatter.write_dl(records)
