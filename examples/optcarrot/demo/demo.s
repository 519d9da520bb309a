; The built-in demo: carrots bounce over a scrolling field, under a title that a sprite-0 split
; holds still, while all five sound channels play. Holding A doubles the scrolling speed.

PPU_CONTROL = $2000
PPU_MASK    = $2001
PPU_STATUS  = $2002
PPU_SCROLL  = $2005
PPU_ADDRESS = $2006
PPU_DATA    = $2007
PULSE1      = $4000
PULSE2      = $4004
TRIANGLE    = $4008
NOISE       = $400c
DELTA       = $4010
OAM_DMA     = $4014
APU_STATUS  = $4015
PAD1        = $4016
SEQUENCER   = $4017

NMI_ON    = %10000000
CARROTS   = 24
TITLE_ROW = 2
FIELD_ROW = 22

; Tiles
SKY     = 0
SOIL    = 1
GRASS   = 2
BRICK   = 3
STAR    = 4
LEAVES  = 5
ROOT    = 6
RULE    = 7
LETTERS = 8

; Memory
frame    = $00
scroll   = $01          ; two bytes
row      = $03
table    = $04
seed     = $05
beat     = $06
pointer  = $07          ; two bytes
carrot_x = $20
carrot_y = $40
speed_x  = $60
speed_y  = $80
sprites  = $0200

; iNES header: 16 KiB of program, 8 KiB of patterns, name tables side by side.
        .byte "NES", $1a, 1, 1, 1
        .pad 16

        .org $c000
drum:                   ; delta samples start at a multiple of 64 from here
        .byte $ff, $ff, $ff, $00, $00, $00, $00, $ff, $ff, $ff, $0f, $00, $00, $f0, $ff, $55, $55

reset:  sei
        cld
        ldx #$ff
        txs
        lda #$40
        sta SEQUENCER
        jsr wait_for_vblank
        ldx #0
@clear: lda #0
        sta $00,x
        lda #$ff
        sta sprites,x
        inx
        bne @clear
        inc seed
        jsr load_palettes
        jsr draw_field
        jsr draw_title
        jsr place_carrots
        lda #%00001111
        sta APU_STATUS
        jsr wait_for_vblank
        lda #NMI_ON
        sta PPU_CONTROL

main:   lda frame
@wait:  cmp frame
        beq @wait
        jsr split_screen
        jsr advance_scroll
        jsr move_carrots
        jsr play_music
        jmp main

nmi:    pha
        lda #>sprites
        sta OAM_DMA
        lda #0
        sta PPU_SCROLL
        sta PPU_SCROLL
        lda #NMI_ON
        sta PPU_CONTROL
        lda #%00011110
        sta PPU_MASK
        inc frame
        pla
irq:    rti

wait_for_vblank:
        bit PPU_STATUS
@wait:  bit PPU_STATUS
        bpl @wait
        rts

; Returns the next byte of a shift register in A.
random: lda seed
        asl
        bcc @done
        eor #$1d
@done:  sta seed
        rts

load_palettes:
        lda #$3f
        sta PPU_ADDRESS
        ldx #0
        stx PPU_ADDRESS
@next:  lda palettes,x
        sta PPU_DATA
        inx
        cpx #32
        bne @next
        rts

; Fills both name tables and their attributes.
draw_field:
        lda #$20
        sta PPU_ADDRESS
        lda #0
        sta PPU_ADDRESS
        lda #2
        sta table
@table: lda #0
        sta row
@row:   ldx #0
@tile:  jsr choose_tile
        sta PPU_DATA
        inx
        cpx #32
        bne @tile
        inc row
        lda row
        cmp #30
        bne @row
        ldx #0
@attribute:
        txa
        lsr
        lsr
        lsr
        tay
        lda attribute_rows,y
        sta PPU_DATA
        inx
        cpx #64
        bne @attribute
        dec table
        bne @table
        rts

; Returns in A the tile for column X of the current row.
choose_tile:
        lda row
        cmp #TITLE_ROW+2
        bcc @sky
        beq @rule
        cmp #FIELD_ROW
        beq @grass
        bcs @soil
        txa
        and #15
        tay
        lda row
        cmp wall_tops,y
        bcs @brick
        cmp #16
        bcs @sky
        jsr random
        cmp #14
        bcs @sky
        lda #STAR
        rts
@sky:   lda #SKY
        rts
@rule:  lda #RULE
        rts
@grass: lda #GRASS
        rts
@soil:  lda #SOIL
        rts
@brick: lda #BRICK
        rts

draw_title:
        lda #$20
        sta PPU_ADDRESS
        lda #$4b
        sta PPU_ADDRESS
        lda #<title
        sta pointer
        lda #>title
        sta pointer+1
        ldy #0
@next:  lda (pointer),y
        beq @done
        sta PPU_DATA
        iny
        bne @next
@done:  rts

place_carrots:
        ldx #3
@zero:  lda sprite_zero,x
        sta sprites,x
        dex
        bpl @zero
        ldx #CARROTS-1
@next:  jsr random
        sta carrot_x,x
        and #3
        tay
        lda speeds,y
        sta speed_x,x
        jsr random
        jsr random
        and #63
        adc #48
        sta carrot_y,x
        txa
        and #7
        sta speed_y,x
        dex
        bpl @next
        rts

; Waits for the beam to reach sprite 0, on the rule under the title, and scrolls what is below.
split_screen:
@old:   bit PPU_STATUS
        bvs @old
@new:   bit PPU_STATUS
        bvc @new
        lda scroll
        sta PPU_SCROLL
        sta PPU_SCROLL
        lda scroll+1
        and #1
        ora #NMI_ON
        sta PPU_CONTROL
        rts

advance_scroll:
        ldx #1
        stx PAD1
        dex
        stx PAD1
        lda PAD1
        lsr             ; the A button, into the carry
        lda scroll
        adc #1
        sta scroll
        bcc @done
        inc scroll+1
@done:  rts

; Each carrot is two sprites. Its number picks its palette, its flip and its priority.
move_carrots:
        ldx #CARROTS-1
        ldy #4
@next:  lda carrot_x,x
        clc
        adc speed_x,x
        sta carrot_x,x
        sta sprites+3,y
        sta sprites+7,y
        lda frame
        and #3
        bne @move
        inc speed_y,x
@move:  lda carrot_y,x
        clc
        adc speed_y,x
        cmp #160
        bcc @place
        txa
        and #3
        eor #$fc
        sec
        sbc #3
        sta speed_y,x
        lda #160
@place: sta carrot_y,x
        sta sprites,y
        clc
        adc #8
        sta sprites+4,y
        lda #LEAVES
        sta sprites+1,y
        lda #ROOT
        sta sprites+5,y
        txa
        asl
        asl
        asl
        asl
        asl
        and #%01100000
        sta sprites+2,y
        txa
        lsr
        lsr
        and #3
        ora sprites+2,y
        sta sprites+2,y
        sta sprites+6,y
        tya
        clc
        adc #8
        tay
        dex
        bpl @next
        rts

; One beat every eight frames: a melody, a swept echo, a bass, and a hi-hat or a drum.
play_music:
        lda frame
        and #7
        cmp #1
        bne @done
        lda beat
        inc beat
        and #7
        tax
        lda #%10000100
        sta PULSE1
        lda #%01010101
        sta PULSE2
        lda #%10110111
        sta PULSE2+1
        lda #24
        sta TRIANGLE
        lda melody,x
        sta PULSE1+2
        sta TRIANGLE+2
        lda melody+1,x
        sta PULSE2+2
        lda #%00001000
        sta PULSE1+3
        sta PULSE2+3
        lda #%00001001
        sta TRIANGLE+3
        txa
        ror
        bcc @drum
        lda #1
        sta NOISE
        stx NOISE+2
        lda #%00001000
        sta NOISE+3
@done:  rts
@drum:  lda #4
        sta DELTA
        lda #0
        sta DELTA+2
        lda #1
        sta DELTA+3
        lda #%00011111
        sta APU_STATUS
        rts

melody: .byte 213, 169, 142, 106, 126, 142, 169, 189, 213
speeds: .byte 1, -1, 2, -2
title:  .byte LETTERS, LETTERS+1, LETTERS+2, LETTERS+3, LETTERS+4, LETTERS+5, LETTERS+5, LETTERS, LETTERS+2, 0
sprite_zero:
        .byte 31, RULE, %00100000, 200
wall_tops:
        .byte 22, 22, 20, 20, 18, 18, 16, 16, 16, 19, 19, 22, 22, 22, 21, 22
attribute_rows:
        .byte $00, $00, $00, $00, $55, $a5, $aa, $ff
palettes:
        .byte $02, $21, $28, $30, $02, $06, $16, $36, $02, $07, $17, $2a, $02, $08, $07, $18
        .byte $02, $2a, $27, $17, $02, $1a, $26, $16, $02, $29, $28, $18, $02, $2b, $24, $14

        .pad $fffa
        .word nmi, reset, irq

; Patterns: for each tile, eight rows of the low plane and then eight of the high one.
        .org 0
        .pad 16                                                                                 ; SKY
        .byte $ff, $df, $ff, $fd, $ff, $bf, $ff, $f7, $00, $20, $00, $02, $00, $40, $00, $08    ; SOIL
        .byte $aa, $ff, $ff, $ff, $aa, $55, $ff, $ff, $aa, $ff, $ff, $ff, $ff, $aa, $00, $00    ; GRASS
        .byte $ff, $01, $01, $ff, $ff, $10, $10, $ff, $fe, $fe, $fe, $00, $ef, $ef, $ef, $00    ; BRICK
        .byte $00, $10, $00, $54, $00, $10, $00, $00, $00, $00, $10, $38, $10, $00, $00, $00    ; STAR
        .byte $48, $2a, $2c, $18, $18, $00, $02, $02, $00, $00, $00, $00, $00, $3c, $7e, $7e    ; LEAVES
        .byte $62, $02, $04, $34, $04, $08, $08, $00, $7e, $7e, $3c, $3c, $3c, $18, $18, $10    ; ROOT
        .byte $00, $00, $ff, $ff, $00, $00, $00, $00, $00, $00, $00, $00, $ff, $00, $00, $00    ; RULE
        .byte $7c, $c6, $c6, $c6, $c6, $c6, $7c, $00, $7c, $c6, $c6, $c6, $c6, $c6, $7c, $00    ; O
        .byte $fc, $c6, $c6, $fc, $c0, $c0, $c0, $00, $fc, $c6, $c6, $fc, $c0, $c0, $c0, $00    ; P
        .byte $fc, $30, $30, $30, $30, $30, $30, $00, $fc, $30, $30, $30, $30, $30, $30, $00    ; T
        .byte $00, $00, $00, $00, $00, $00, $00, $00, $7c, $c6, $c0, $c0, $c0, $c6, $7c, $00    ; C
        .byte $00, $00, $00, $00, $00, $00, $00, $00, $38, $6c, $c6, $c6, $fe, $c6, $c6, $00    ; A
        .byte $00, $00, $00, $00, $00, $00, $00, $00, $fc, $c6, $c6, $fc, $d8, $cc, $c6, $00    ; R
        .pad $2000
